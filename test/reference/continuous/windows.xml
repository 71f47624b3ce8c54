<?xml version='1.0' encoding='utf-8'?>
<model>
  <materials>
    <material id="1">
      <density value="1" units="g/cm3"/>
      <nuclide name="H1" ao="2"/>
      <nuclide name="O16" ao="1"/>
      <nuclide name="B10" ao="0.01"/>
      <sab name="c_H_in_H2O" fraction="0.7"/>
    </material>
    <material id="2">
      <density value="7.8" units="g/cm3"/>
      <nuclide name="Fe56" ao="1"/>
    </material>
    <material id="3">
      <density value="1.0" units="g/cm3"/>
      <nuclide name="H1" ao="2"/>
      <nuclide name="O16" ao="1"/>
      <sab name="c_H_in_H2O"/>
    </material>
  </materials>
  <geometry>
    <cell id="1" material="1" region="-1" universe="1"/>
    <cell id="2" material="2" region="1 -2" universe="1"/>
    <cell id="3" material="3" region="2 -3" universe="1"/>
    <surface id="1" type="sphere" coeffs="0.0 0.0 0.0 10"/>
    <surface id="2" type="sphere" coeffs="0.0 0.0 0.0 20"/>
    <surface id="3" type="sphere" boundary="vacuum" coeffs="0.0 0.0 0.0 35"/>
  </geometry>
  <settings>
    <run_mode>fixed source</run_mode>
    <particles>300</particles>
    <batches>100</batches>
    <source type="independent" strength="1.0" particle="neutron">
      <space type="point">
        <parameters>0.0 0.0 0.0</parameters>
      </space>
      <energy type="watt" parameters="988000.0 2.249e-06"/>
    </source>
    <output>
      <summary>false</summary>
      <tallies>false</tallies>
    </output>
    <weight_windows id="1">
      <mesh>1</mesh>
      <particle_type>neutron</particle_type>
      <energy_bounds>0.0 100000.0 20000000.0</energy_bounds>
      <lower_ww_bounds>1.0 0.5 0.25 0.125 0.0625 0.03125 0.5 0.25 0.125 0.0625 0.03125 0.015625</lower_ww_bounds>
      <upper_ww_bounds>5.0 2.5 1.25 0.625 0.3125 0.15625 2.5 1.25 0.625 0.3125 0.15625 0.078125</upper_ww_bounds>
      <survival_ratio>3.0</survival_ratio>
      <max_split>10</max_split>
      <weight_cutoff>1e-38</weight_cutoff>
    </weight_windows>
    <mesh id="1" type="spherical">
      <r_grid>0.0 6.0 12.0 18.0 24.0 30.0 36.0</r_grid>
      <theta_grid>0.0 3.141592653589793</theta_grid>
      <phi_grid>0.0 6.283185307179586</phi_grid>
      <origin>0.0 0.0 0.0</origin>
    </mesh>
  </settings>
  <tallies>
    <filter id="1" type="cell">
      <bins>1 2 3</bins>
    </filter>
    <filter id="2" type="energy">
      <bins>1e-05 0.03 0.1 0.625 4.0 100.0 10000.0 100000.0 1000000.0 3000000.0 10000000.0 20000000.0</bins>
    </filter>
    <filter id="3" type="surface">
      <bins>3</bins>
    </filter>
    <tally id="1">
      <filters>1 2</filters>
      <scores>flux absorption</scores>
    </tally>
    <tally id="2">
      <filters>3</filters>
      <scores>current</scores>
    </tally>
  </tallies>
</model>
