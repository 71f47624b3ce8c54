<?xml version='1.0' encoding='utf-8'?>
<model>
  <materials>
    <material id="1">
      <density value="1.1" units="g/cc"/>
      <nuclide name="H2" ao="2"/>
      <nuclide name="O16" ao="1"/>
    </material>
    <material id="2">
      <density value="1700" units="kg/m3"/>
      <nuclide name="C0" ao="1"/>
      <nuclide name="B10" ao="0.02"/>
    </material>
    <material id="3">
      <density value="0.051" units="atom/b-cm"/>
      <nuclide name="Ga69" ao="0.6"/>
      <nuclide name="Ga71" ao="0.4"/>
    </material>
    <material id="4">
      <density value="4.3e+22" units="atom/cm3"/>
      <nuclide name="Zr90" ao="1"/>
    </material>
  </materials>
  <geometry>
    <cell id="1" material="1" region="-1" universe="1"/>
    <cell id="2" material="2" region="1 -2" universe="1"/>
    <cell id="3" material="3" region="2 -3" universe="1"/>
    <cell id="4" material="4" region="3 -4" universe="1"/>
    <surface id="1" type="sphere" coeffs="0.0 0.0 0.0 10"/>
    <surface id="2" type="sphere" coeffs="0.0 0.0 0.0 16"/>
    <surface id="3" type="sphere" coeffs="0.0 0.0 0.0 21"/>
    <surface id="4" type="sphere" boundary="vacuum" coeffs="0.0 0.0 0.0 26"/>
  </geometry>
  <settings>
    <run_mode>fixed source</run_mode>
    <particles>1500</particles>
    <batches>100</batches>
    <source type="independent" strength="1.0" particle="neutron">
      <space type="point">
        <parameters>0.0 0.0 0.0</parameters>
      </space>
      <energy type="discrete">
        <parameters>14100000.0 1.0</parameters>
      </energy>
    </source>
    <output>
      <summary>false</summary>
      <tallies>false</tallies>
    </output>
  </settings>
  <tallies>
    <filter id="1" type="cell">
      <bins>1 2 3 4</bins>
    </filter>
    <filter id="2" type="energy">
      <bins>1e-05 0.03 0.1 0.625 4.0 100.0 10000.0 100000.0 1000000.0 3000000.0 10000000.0 20000000.0</bins>
    </filter>
    <filter id="3" type="surface">
      <bins>1 2 3 4</bins>
    </filter>
    <filter id="6" type="energyout">
      <bins>1e-05 0.03 0.1 0.625 4.0 100.0 10000.0 100000.0 1000000.0 3000000.0 10000000.0 20000000.0</bins>
    </filter>
    <tally id="1">
      <filters>1 2</filters>
      <scores>flux</scores>
    </tally>
    <tally id="2">
      <filters>3 2</filters>
      <scores>current</scores>
    </tally>
    <tally id="3">
      <filters>1 6</filters>
      <scores>scatter nu-scatter</scores>
    </tally>
    <tally id="4">
      <filters>1</filters>
      <nuclides>total</nuclides>
      <scores>total scatter elastic absorption (n,2n) (n,gamma) (n,p) (n,a) (n,n1) (n,nc) (n,na) heating damage-energy</scores>
      <estimator>tracklength</estimator>
    </tally>
    <tally id="5">
      <filters>1</filters>
      <nuclides>total</nuclides>
      <scores>total scatter elastic absorption (n,2n) (n,gamma) (n,p) (n,a) (n,n1) (n,nc) (n,na) heating damage-energy</scores>
      <estimator>collision</estimator>
    </tally>
    <tally id="6">
      <nuclides>H2 O16 C0 B10 Ga69 Ga71 Zr90</nuclides>
      <scores>total scatter elastic absorption (n,2n) (n,n1) (n,nc) (n,np)</scores>
      <estimator>tracklength</estimator>
    </tally>
    <tally id="7">
      <nuclides>H2 O16 C0 B10 Ga69 Ga71 Zr90</nuclides>
      <scores>total scatter elastic absorption (n,2n) (n,n1) (n,nc) (n,np)</scores>
      <estimator>collision</estimator>
    </tally>
    <tally id="8">
      <nuclides>H2 O16 C0 B10 Ga69 Ga71 Zr90</nuclides>
      <scores>total scatter elastic absorption (n,2n) (n,n1) (n,nc) (n,np)</scores>
      <estimator>analog</estimator>
    </tally>
    <tally id="9">
      <filters>1</filters>
      <scores>heating He4-production H1-production H3-production inverse-velocity</scores>
    </tally>
    <tally id="10" multiply_density="false">
      <filters>1</filters>
      <nuclides>B10 Ga69</nuclides>
      <scores>(n,a) (n,gamma)</scores>
    </tally>
  </tallies>
</model>
